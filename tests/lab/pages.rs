//! The report, as files and in a browser.

use serde_json::{Value, json};

use crate::Folder;

const HOSTILE: &str = "=1+1<img src=x>";

/// Has a hostile name for a file, a rule and a varied value.
fn hostile_folder() -> Folder {
    let rule = format!("{{ name = '{HOSTILE}</script>', rule = 'all_different(x)' }}");
    let problem = format!(
        "[problem]\nkind = 'model'\nconstraints = [{rule}]\n[variables]\nx = {{ shape = [3], domain = '0..1' }}"
    );
    let plan = format!(
        "[experiment]\nproblems = ['=*']\nseeds = [1, 2]\nnode_limit = 1\n[vary]\n'parameters.k' = [-1, 2]
        'search.value_order' = ['min', 'max']\n'problem.constraints' = [[{rule}]]"
    );
    let (file, folder) = (format!("{HOSTILE}.toml"), Folder::with(&[("e.toml", &plan)]));
    folder.write(&file, &problem);
    folder.experiment(0);
    folder
}

#[test]
#[cfg(unix)]
fn hostile_names_stay_text_in_the_files() {
    let folder = hostile_folder();
    let row = &folder.rows()[0];
    assert_eq!([&row["problem"], &row["parameters.k"]], [&format!("'{HOSTILE}.toml"), "-1"]);
    assert!(!folder.read("out/report.html").contains("<img"));
}

/// Opens `page`, runs the body of a function in it, and returns its result. The console must stay silent.
fn browse(folder: &Folder, page: &str, script: &str) -> Value {
    let driver = format!(
        "<script>onload = () => {{
            const all = (selector) => [...document.querySelectorAll(selector)];
            const text = (selector) => all(selector)[0].textContent, click = (selector) => all(selector)[0].click();
            document.title = 'RESULT' + escape(JSON.stringify((() => {{ {script} }})())) + 'END';
        }};</script>"
    );
    folder.write("driven.html", &(folder.read(page) + &driver));
    let mut browser = std::process::Command::new("chromium");
    browser.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
        "--enable-logging=stderr",
    ]);
    browser.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let output = browser.arg("--dump-dom").arg(folder.path().join("driven.html")).output().unwrap();
    let (page, log) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(!log.contains(":CONSOLE"), "{log}");
    let escaped =
        page.split_once("<title>RESULT").and_then(|(_, rest)| rest.split_once("END</title>")).expect(&log).0;
    let mut parts = escaped.split('%');
    let start = parts.next().unwrap().to_owned();
    let letter =
        |part: &str| format!("{}{}", char::from(u8::from_str_radix(&part[..2], 16).unwrap()), &part[2..]);
    serde_json::from_str(&(start + &parts.map(letter).collect::<String>())).unwrap()
}

#[test]
#[ignore = "needs chromium"]
fn the_report_shows_hostile_names_as_text_and_loads_nothing() {
    let folder = hostile_folder();
    let others = "all('img').length + performance.getEntriesByType('resource').length";
    let plots =
        "all('svg').filter((plot) => plot.getBBox().width > 0 && !plot.outerHTML.includes('NaN')).length";
    let script = format!("return [document.body.innerText.includes('{HOSTILE}.toml'), {plots}, {others}];");
    assert_eq!(browse(&folder, "out/report.html", &script), json!([true, 8, 0]));
}
