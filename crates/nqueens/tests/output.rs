//! Boards as text and pictures.

use nqueens::Question;
use nqueens::output::{self, Leetcode, TextBoard};

fn text(push: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut bytes = b">".to_vec();
    push(&mut bytes);
    String::from_utf8(bytes).unwrap().strip_prefix('>').unwrap().to_string()
}

fn marked_question() -> Question {
    let mut question = Question::from_drawing("xQ..\n....\n....\n....").unwrap();
    question.exclude_sum(6).unwrap();
    question
}

#[test]
fn columns_are_a_json_array() {
    for columns in [vec![], vec![0], vec![9, 10, 99, 100, 99_999_999], (0..20_000).collect()] {
        assert_eq!(text(|out| output::push_columns(&columns, out)), format!("{columns:?}"));
        assert_eq!(text(|out| output::write_columns(&columns, out).unwrap()), format!("{columns:?}"));
    }
}

#[test]
fn leetcode_boards_are_arrays_of_rows() {
    assert_eq!(text(|out| Leetcode::new(4).push(&[1, 3, 0, 2], out)), r#"[".Q..","...Q","Q...","..Q."]"#);
}

#[test]
fn a_plain_board_marks_forbidden_squares() {
    let drawn = text(|out| TextBoard::plain(&marked_question()).push(&[1, 3, 0, 2], out));
    assert_eq!(drawn, "x Q . .\n. . . Q\nQ . . .\n. . Q x\n");
    assert_eq!(Question::from_drawing(&drawn).unwrap().check(&[1, 3, 0, 2]), Ok(()));
}

#[test]
fn a_colored_board_has_the_same_marks() {
    let drawn = text(|out| TextBoard::colored(&marked_question()).push(&[1, 3, 0, 2], out));
    let visible: String = drawn.split('\x1b').filter_map(|part| Some(part.split_once('m')?.1)).collect();
    assert_eq!(visible, " ✕  ♛       \n          ♛ \n ♛          \n       ♛  ✕ \n");
}

#[test]
fn a_board_too_large_to_draw_is_printed_as_columns() {
    let columns: Vec<u32> = (0..=output::MAX_TEXT_N as u32).collect();
    let question = Question::new(columns.len()).unwrap();
    assert_eq!(text(|out| TextBoard::plain(&question).push(&columns, out)), format!("{columns:?}\n"));
}

#[test]
fn a_picture_marks_what_was_given() {
    let picture = text(|out| output::svg(&marked_question(), &[[1, 3, 0, 2]], out).unwrap());
    assert!(picture.contains(r##"<use href="#queen" x="1" y="0" fill="#b3261e"/>"##));
    assert!(picture.contains(r##"<use href="#queen" x="3" y="1"/>"##));
    assert_eq!((picture.matches("#queen").count(), picture.matches("#forbidden").count()), (4, 2));
}
