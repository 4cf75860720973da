//! Data from files, decimals, soft rules and ranked goals.

use rand::{Rng, SeedableRng};
use serde_json::json;

use crate::{Ran, csp, feed, solve};

/// Hundredths, as a decimal.
fn money(cents: i64) -> String {
    format!("{}{}.{:02}", if cents < 0 { "-" } else { "" }, cents.abs() / 100, cents.abs() % 100)
}

#[test]
fn decimals_soft_rules_and_ranked_goals_agree_with_brute_force() {
    let mut random = rand_pcg::Pcg64::seed_from_u64(1);
    for round in 0..40 {
        let [hard, soft, first, second]: [[i64; 3]; 4] = [(300, 1), (300, 1), (2, 25), (300, 1)]
            .map(|(most, step)| [0; 3].map(|_| step * random.random_range(-most..=most)));
        let [limit, wish, cost, each] = [0; 4].map(|_| 25 * random.random_range(1..12));
        let (key, sign) = [("minimize", 1), ("maximize", -1)][round % 2];
        let sum = |factors: [i64; 3]| {
            (0..3).map(|i| format!("{} * x[{i}]", money(factors[i]))).collect::<Vec<_>>().join(" + ")
        };
        let model = format!(
            "kind = 'model'\n{key} = ['{}', '{}']\nconstraints = ['{} <= {}', {{ name = 'wish', rule = '{} > {}', cost = {} }}, \
             {{ name = 'two', for = 'i in 0..2', rule = 'x[i] / 4.0 != 0.5', cost = '{} * (i + 1)' }}]\n\
             [variables]\nx = {{ shape = [3], domain = '-1..2' }}",
            sum(first),
            sum(second),
            sum(hard),
            money(limit),
            sum(soft),
            money(wish),
            money(cost),
            money(each),
        );
        let dot = |factors: [i64; 3], x: [i64; 3]| (0..3).map(|i| factors[i] * x[i]).sum::<i64>();
        let broken = |x: [i64; 3]| {
            let twos =
                (0..3).filter(|&i| x[i] == 2).map(|i| (format!("two, for i = {i}"), each * (i as i64 + 1)));
            (dot(soft, x) <= wish)
                .then(|| ("wish".to_owned(), cost))
                .into_iter()
                .chain(twos)
                .collect::<Vec<_>>()
        };
        let goals =
            |x| [dot(first, x) + sign * broken(x).iter().map(|(_, cost)| cost).sum::<i64>(), dot(second, x)];
        let allowed = (0..64)
            .map(|code| [code % 4 - 1, code / 4 % 4 - 1, code / 16 - 1])
            .filter(|&x| dot(hard, x) <= limit);
        let best = allowed.map(goals).min_by_key(|goals| goals.map(|goal| sign * goal)).unwrap();

        let result = solve(&model, "").json();
        let number = |cents| {
            money(cents).trim_end_matches('0').trim_end_matches('.').parse::<serde_json::Value>().unwrap()
        };
        let x: [i64; 3] = serde_json::from_value(result["solutions"][0]["x"].clone()).unwrap();
        assert!(dot(hard, x) <= limit && goals(x) == best, "{model}");
        assert_eq!(result["objectives"], json!(best.map(number)), "{model}");
        assert_eq!([&result["objective"], &result["bound"]], [&number(best[0]); 2], "{model}");
        let broken: Vec<_> =
            broken(x).into_iter().map(|(name, cost)| json!({"name": name, "cost": number(cost)})).collect();
        assert_eq!(result["broken"], json!(broken), "{model}");
    }
}

fn with_staff(name: &str, sheet: impl AsRef<[u8]>, flags: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, sheet).unwrap();
    csp(&format!("solve examples/ward/ward.toml --set data.staff={} {flags}", path.display()))
}

#[test]
fn a_sheet_as_people_save_it_reads_like_a_clean_one() {
    for sheet in [
        "name,rate\nAnn,21.5\nJosé Álvarez,19.25\nKim,24",
        "\u{feff}Name;Rate\r\nAnn;21,50\r\nJosé Álvarez;19,25\r\nKim;24\r\n",
        "sep=;\nname;rate\nAnn;21.50\nJosé Álvarez;19.25\nKim;24\n",
        "Staff in February,\n,\nNAME,RATE\n,\nKim,24\n\nANN , 21.50\njosé  álvarez,19.25\n,\n",
        "Staff, February\nname\trate\tnote\nAnn\t21,5\tnew, keen\nJosé Álvarez\t19,25\nKim\t24\n",
        "\"rate\",\"name\"\n\"21,50\",\"Ann\"\n\"19,25\",\"José Álvarez\"\n\"24\",\"Kim\"\n",
        ",name,rate,\n,Ann,21.5,\n,José Álvarez,19.25,\n,Kim,24,\n",
        "name,rate\nAnn,21.5\nJose\u{301} A\u{301}lvarez,19.25\nKim,24",
        r#"[{"name": "Ann", "rate": "21.5"}, {"name": "José Álvarez", "rate": "19.25"}, {"name": "Kim", "rate": "24"}]"#,
        r#"[{"name": "Ann", "rate": 21.5}, {"rate": 19.25, "name": "José Álvarez"}, {"name": "Kim", "rate": 24}]"#,
    ] {
        assert_eq!(
            with_staff("staff.txt", sheet, "--format json").json()["objective"],
            json!(796.25),
            "{sheet}"
        );
    }
}

#[test]
fn a_name_finds_its_row_in_any_column() {
    let folder = tempfile::tempdir().unwrap();
    for text in [
        "id,team,rate,who\nE1,blue,2,Bo\nE2,blue,1,Al",
        r#"[{"rate": 2, "who": "Bo"}, {"who": "Al", "rate": 1}]"#,
        r#"{"rate": {"bo": 2, "al": 1}}"#,
    ] {
        let path = folder.path().join("staff");
        std::fs::write(&path, text).unwrap();
        let model = format!(
            "kind = 'model'\nconstraints = ['staff.rate[Bo] == 2', 'staff.rate[x] == 1']\n[data]\nstaff = '{}'\n\
             [names]\nteam = ['blue']\nperson = ['Al', 'Bo']\n[variables]\nx.domain = 'person'",
            path.display()
        );
        assert_eq!(solve(&model, "--all").json()["solutions"], json!([{"x": "Al"}]), "{text}");
    }
}

#[test]
fn a_short_list_turns_to_learning() {
    // Nine pigeons have no eight holes, which takes plain search long to see. The one solution comes before that, or after.
    for free in [0, 1] {
        let model = format!(
            "kind = 'model'\nconstraints = ['x != {free} or sum(y) == 0', \
             {{ for = 'i in 0..8, j in 0..i-1', rule = 'x == {free} or y[i] != y[j]' }}]\n\
             [variables]\nx.domain = '0..1'\ny = {{ shape = [9], domain = '0..7' }}"
        );
        let result = solve(&model, "--all --limit 2").json();
        assert_eq!(result["solutions"], json!([{"x": free, "y": vec![0; 9]}]));
        assert_eq!(
            [&result["count"], &result["complete"], &result["method"]],
            [&json!(1), &json!(true), &json!("learning")]
        );
    }
}

#[test]
fn a_doubtful_sheet_is_refused() {
    for (rows, words) in [
        ("Kim;1,250", &["staff.csv:4", "1250 or 1.25"][..]),
        ("Kim;", &["row 4", "empty"]),
        ("Kim;n/a", &["row 4", "n/a"]),
        ("Kim;24;1", &["staff.csv:4", "3 cells"]),
        ("Kim;24\nTotal;64", &["staff.csv:5", "total"]),
        ("Kim;24\nKim;25", &["several rows", "Kim"]),
    ] {
        with_staff("staff.csv", format!("name;rate\nAnn;21\nJosé Álvarez;19\n{rows}"), "")
            .assert_refused(words);
    }
    with_staff("staff.csv", "name,rate\nAnn,21\nKim,24", "")
        .assert_refused(&["wishes.csv, row 3", "José Álvarez"]);
    with_staff("staff.csv", "name,rates\nAnn,21\nJosé Álvarez,24", "").assert_refused(&["`rates`?"]);
    with_staff("staff.csv", b"name,rate\nJos\xe9,24", "").assert_refused(&["UTF-8"]);
    with_staff("staff.xlsx", "PK", "").assert_refused(&["CSV"]);
}

#[test]
fn names_stay_text_in_sheets_and_pictures() {
    let staff = "name,rate\nAnn,21\nJosé Álvarez,19\n\"=1+1,<b>\",24\nNo,99";
    let sheet = with_staff("staff.csv", staff, "--format csv").out;
    assert!(sheet.ends_with("\n\"'=1+1,<b>\",true,false,false\nNo,false,false,false\n"), "{sheet}");
    let picture = with_staff("staff.csv", staff, "--format svg").out;
    assert!(picture.contains(">=1+1,&lt;b&gt;</text>"), "{picture}");
    assert_eq!(picture.matches("#33475b").count(), 5);
    assert_eq!(csp("queens 4 --format csv").out.lines().count(), 5);
}

#[test]
fn a_checkpoint_notices_other_data() {
    let folder = tempfile::tempdir().unwrap();
    let flags = format!("--checkpoint {} --format json", folder.path().join("saved").display());
    let run = |rate| {
        with_staff("staff.csv", format!("name,rate\nAnn,21.5\nJosé Álvarez,19.25\nKim,{rate}"), &flags)
    };
    for _ in 0..2 {
        let result = run(24).json();
        assert_eq!((&result["objective"], &result["broken"][0]["cost"]), (&json!(796.25), &json!(5)));
    }
    run(25).assert_refused(&["problem"]);
}

const DECLARATIONS: &str = "[names]\nitem = ['tent', 'tin cup']\n\
    [parameters]\nweight = { 'tin cup' = 0.1, tent = 2.2 }\npairs = [[0, 1], [1, 2]]\n\
    [variables]\nx = { shape = [3], domain = '0..2' }";

#[test]
fn each_rule_has_the_solutions_that_it_should() {
    for (rule, count) in [
        (
            "0.1 + 0.2 == 0.3 and 7 / 2 == 3 and 7 / 2.0 == 3.5 and 5.5 % 2 == 1.5 and abs(-0.5) == max(0.25, 0.5)",
            27,
        ),
        ("weight[tent] + weight[`tin cup`] == 2.3 and weight.tent == 2.2 and sum(weight) == 2.3", 27),
        ("x[0] * 0.5 in [0.5, 1]", 18),
        ("[0.5, 1, 1.75][x[0]] > 0.75", 18),
        ("all([x[a] < x[b] for a, b in pairs])", 1),
        ("all_different(x[0..1] ++ [0])", 6),
        ("if x[0] == 0 then x[1] == 0 else x[2] / x[0] == 1", 9),
        ("(if x[0] > 0 then 2 / x[0] else 0.5) < 1.5", 18),
        ("all_different_except(x, [0])", 13),
        ("nvalue(2, x)", 18),
        ("value_precede_chain(0..2, x)", 5),
        ("subcircuit(x)", 6),
        ("bin_packing_load([3, 3, 0], x, [1, 2, 3])", 2),
        ("connected([v > 0 for v in x], pairs)", 23),
        ("not connected([[v > 0 for v in x]])", 4),
        ("disjunctive(x, [2, 2, 2], [true, true, false])", 6),
        ("cumulative([0, 0, 0], [1, 1, 1], [1, 1, 1], 1, [v > 0 for v in x])", 7),
    ] {
        let model = format!("kind = 'model'\nconstraints = ['{rule}']\n{DECLARATIONS}");
        assert_eq!(solve(&model, "--count").json()["count"], count, "{rule}");
    }
}

#[test]
fn decimals_are_never_rounded() {
    for (rule, word) in [
        ("x[0.5] == 0", "decimals"),
        ("0.5 / x[0] > 0", "constant"),
        ("all_different([x[0], 0.5])", "decimals"),
    ] {
        solve(&format!("kind = 'model'\nconstraints = ['{rule}']\n{DECLARATIONS}"), "")
            .assert_refused(&[word]);
    }
    for domain in ["[0.5, 1]", "'0..1.5'", "{ min = 1, max = 9 }"] {
        solve(&format!("kind = 'model'\n[variables]\nx.domain = {domain}"), "").assert_refused(&[]);
    }
    let load = "kind = 'model'\n\
        constraints = ['all([sum([hours[s] * (who[s] == v) for s in 0..3]) <= present[v] * 0.25 for v in 0..2])']\n\
        [parameters]\nhours = [3, 4, 2, 5]\npresent = [24, 20, 17]\n[variables]\nwho = { shape = [4], domain = '0..2' }";
    assert_eq!(solve(load, "--count").json()["count"], 3);
}

#[test]
fn outputs_may_be_expressions() {
    let model = format!(
        "[problem]\nkind = 'model'\nconstraints = ['x[0] == 2', 'x[1] == 0']\noutput = ['used', 'x[0] + 1']\n{DECLARATIONS}\n\
         [define]\nused = '[x[i] > 0 for i in item]'"
    );
    assert_eq!(
        feed("solve - --all", model).out,
        "used =\n  tent:    true\n  tin cup: false\nx[0] + 1 = 3\n\n1 solution\n"
    );
}

#[test]
fn the_connected_sets_of_a_grid_are_counted() {
    let model = "kind = 'model'\nconstraints = ['connected(g)']\n[variables]\ng = { shape = [4, 4], domain = 'bool' }";
    assert_eq!(solve(model, "--count").json()["count"], 11_507);
}

#[test]
fn outputs_with_decimals_are_in_the_users_units() {
    let model = format!(
        "[problem]\nkind = 'model'\nconstraints = ['x[0] == 2', 'x[1] == 1']\noutput = ['load', 'x[1] / -4.0']\n{DECLARATIONS}\n\
         [define]\nload = '[weight[i] * x[i] for i in item]'"
    );
    let shown = |format| feed(&format!("solve - --format {format}"), &model);
    assert_eq!(shown("text").out, "load =\n  tent:    4.4\n  tin cup: 0.1\nx[1] / -4.0 = -0.25\n");
    assert_eq!(shown("json").json()["solutions"], json!([{"load": [4.4, 0.1], "x[1] / -4.0": -0.25}]));
    assert_eq!(shown("csv").out, "variable,value\nload[tent],4.4\nload[tin cup],0.1\nx[1] / -4.0,-0.25\n");

    let folder = tempfile::tempdir().unwrap();
    let hint = folder.path().join("hint.json");
    std::fs::write(&hint, r#"{"x[2] * 0.25": 0.5}"#).unwrap();
    let model = format!("kind = 'model'\noutput = ['x[2] * 0.25']\n{DECLARATIONS}");
    assert_eq!(
        solve(&model, &format!("--hint {}", hint.display())).json()["solutions"],
        json!([{"x[2] * 0.25": 0.5}])
    );
}

#[test]
fn a_long_list_reads_like_a_short_one() {
    let rows: String =
        (0..300).map(|at| format!("  [{at}, -1_000, +0.25, 0x10, 2e-1, ], # row ] {at}\n")).collect();
    let model = |rows: &str| {
        format!(
            "kind = 'model'\noutput = ['len(t)', 'sum(t)', 'last']\n[parameters]\nt = [\n{rows}]\nlast = 't[len(t) - 1][0]'"
        )
    };
    let expected = json!([{"len(t)": 300, "sum(t)": -250_215, "last": 299}]);
    assert_eq!(solve(&model(&rows), "").json()["solutions"], expected);
    // With a string in it, the list goes the way of all other values.
    assert_eq!(solve(&model(&rows.replace("[7,", "['7',")), "").json()["solutions"], expected);
    assert_eq!(solve(&model(&rows), "--set parameters.t=[[5]]").json()["solutions"][0]["sum(t)"], 5);
    for fault in ["[07,", "[7,,", "[7 7,", "[7.,", "[nan,"] {
        solve(&model(&rows.replace("[7,", fault)), "").assert_refused(&["<stdin>:13:"]);
    }
    solve(&(model(&rows) + "\nwrong = 'z'"), "").assert_refused(&["<stdin>:308:"]);

    let folder = tempfile::tempdir().unwrap();
    let flags = format!("--count --checkpoint {}", folder.path().join("saved").display());
    for same in [&rows, &rows.replace("# row", "#")] {
        assert_eq!(solve(&model(same), &flags).json()["count"], 1);
    }
    solve(&model(&rows.replace("[7,", "[8,")), &flags).assert_refused(&["problem"]);
}
