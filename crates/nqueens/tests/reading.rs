//! Boards as people save them.

use nqueens::output::TextBoard;
use nqueens::{Error, Question};

fn board(columns: &[i64]) -> Question {
    let mut question = Question::new(columns.len()).unwrap();
    (0..).zip(columns).for_each(|(row, &column)| _ = question.place(row, column).unwrap());
    question
}

#[test]
fn every_form_gives_the_same_board() {
    for text in [
        "# valid\n0 0 1 0\n1 0 0 0\n0 0 0 1\n0 1 0 0\n",
        "4\n0010\n1000\n0001\n0100",
        "Solution 1:\n- - Q -\nQ - - -\n- - - Q\n- Q - -\n\n1 solution\n",
        "__*_\n*___\n___*\n_*__",
        "· · ♛ ·\n♛ · · ·\n· · · ♛\n· ♛ · ·",
        ",,Q,\nQ,,,\n,,,Q\n,Q,,\n",
        "My board;;;\n;;Q;\nQ;;;\n;;;Q\n;Q;;\n",
        "\t\t1\t\n1\t\t\t\n\t\t\t1\n\t1\t\t\n",
        "+---+---+---+---+\n|   |   | Q |   |\n+---+---+---+---+\n| Q |   |   |   |\n|   |   |   | Q |\n|   | Q |   |   |\n-----------------",
        "[[0 0 1 0]\n [1 0 0 0]\n [0 0 0 1]\n [0 1 0 0]]",
        "[0, 0, 1, 0]\n[1, 0, 0, 0]\n[0, 0, 0, 1]\n[0, 1, 0, 0]",
        "['.', '.', 'Q', '.']\n['Q', '.', '.', '.']\n['.', '.', '.', 'Q']\n['.', 'Q', '.', '.']",
        "[[0, 0, 1, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 1, 0, 0]]",
        "board = ['..Q.', 'Q...',\n  '...Q', '.Q..']",
        "[\n  \"..Q.\",\n  \"Q...\",\n  \"...Q\",\n  \".Q..\",\n]",
        "       ♛\n ♛\n          ♛\n    ♛\n",
        "2 0 3 1",
        "(2, 0, 3, 1)",
        "My board\nqueens = [2, 0, 3, 1]\n",
        "q = [3, 1, 4, 2];\n----------\n",
        "{\n  \"queens\": [\n    2, 0, 3, 1\n  ]\n}",
    ] {
        assert_eq!(Question::from_drawing(text), Ok(board(&[2, 0, 3, 1])), "{text}");
    }
}

#[test]
fn empty_rows_count() {
    let mut expected = Question::new(3).unwrap();
    expected.place(1, 1).unwrap();
    for text in [",,\n,Q,\n,,\n", "---\n-Q-\n---", "000\n010\n000"] {
        assert_eq!(Question::from_drawing(text), Ok(expected.clone()), "{text}");
    }
}

#[test]
fn a_coloured_board_is_read_back() {
    let mut question = board(&[1, 3, 0, 2]);
    let mut text = Vec::new();
    TextBoard::colored(question.block(0, 0).unwrap()).push(&[1, 3, 0, 2], &mut text);
    assert_eq!(Question::from_drawing(str::from_utf8(&text).unwrap()), Ok(question));
}

#[test]
fn what_is_no_board_is_refused_with_the_cause() {
    for (text, at, says) in [
        ("[1, 3, 0", 0, "cut off"),
        ("[1, 3, 0, 2]\n[1, 3, 0, 7]", 13, "off the board"),
        ("[1, 3, 0, 2]\n.Q..", 13, "not a list"),
        ("[[0, 1], [1, 3], [2, 0]]", 0, "size"),
        ("[\".Q..\", \"...Q\"]", 0, "square"),
        ("[0, 1, 0, 0]", 0, "one row"),
        ("0 0 1\n1 0 0\n0 2 0", 14, "'2'"),
        (",Q,\n,,\n,no,", 8, "'no'"),
        ("No solution.", 0, "empty"),
        ("<svg></svg>", 0, "csp drew"),
        ("2 0 3 1\n1 3 0 2", 0, "2 boards"),
    ] {
        let Err(Error::Drawing { offset, message }) = Question::from_drawing(text) else {
            panic!("{text:?}")
        };
        assert!(offset == at && message.contains(says), "{text:?} at {offset}: {message}");
    }
}
