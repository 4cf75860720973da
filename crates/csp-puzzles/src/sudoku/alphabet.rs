//! What the marks of a grid stand for. Past 9, people go on with letters, count in hexadecimal, or use letters alone.

const BLANKS: &str = ".0_*xX?-·";

/// The marks for 1, 2, 3, ... In any but the first, a solution is printed as its puzzle was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Alphabet {
    /// 1 to 9, then 10 or A.
    Usual,
    /// 0 to 9, then A.
    Hexadecimal,
    /// 0 to 9, then 10.
    FromZero,
    /// A, B, C, ...
    Letters,
}

fn base_36(mark: &str) -> Option<u8> {
    u8::from_str_radix(mark, 36).ok().filter(|_| mark.len() == 1)
}

impl Alphabet {
    /// What `mark` stands for in a grid of `n`; 0 is an empty square.
    pub(super) fn value(self, mark: &str, n: usize) -> Option<u8> {
        let number = match self {
            Self::Usual => mark.parse().ok().or(base_36(mark)),
            Self::Hexadecimal | Self::FromZero => {
                mark.parse().ok().or(base_36(mark)).and_then(|digit| digit.checked_add(1))
            }
            Self::Letters => base_36(mark).filter(|&letter| letter > 9).map(|letter| letter - 9),
        };
        let is_blank = || {
            mark.chars().count() <= 1 && BLANKS.contains(mark) || ["..", "--", "null", "None"].contains(&mark)
        };
        number.filter(|&number| usize::from(number) <= n).or_else(|| is_blank().then_some(0))
    }

    pub(super) fn mark(self, value: i64) -> String {
        let digit = |digit: i64| {
            char::from_digit(digit as u32, 36).map(|digit| digit.to_ascii_uppercase().to_string())
        };
        match self {
            Self::Usual => None,
            Self::Hexadecimal => digit(value - 1),
            Self::FromZero => Some((value - 1).to_string()),
            Self::Letters => digit(value + 9),
        }
        .unwrap_or_else(|| value.to_string())
    }

    /// Whether `marks`, of a grid of `n`, can only be read as letters.
    pub(super) fn is_lettered(marks: &[&str], n: usize) -> bool {
        let has = |case: fn(char) -> bool| marks.iter().any(|&mark| mark != "x" && mark.starts_with(case));
        n > 9
            && marks.iter().any(|mark| Self::Usual.value(mark, n).is_none())
            && marks.iter().all(|mark| Self::Letters.value(mark, n).is_some())
            && !(has(char::is_lowercase) && has(char::is_uppercase))
    }

    /// The alphabet of a whole grid; `None` if its 0 could be a number or an empty square.
    pub(super) fn of(marks: &[&str], n: usize) -> Option<Self> {
        if Self::is_lettered(marks, n) {
            return Some(Self::Letters);
        } else if !marks.contains(&"0") {
            return Some(Self::Usual);
        }
        let has_other_blanks = marks.iter().any(|&mark| mark != "0" && Self::Usual.value(mark, n) == Some(0));
        let may_count_from_zero = !marks.iter().any(|mark| Self::Usual.value(mark, n) == Some(n as u8))
            && marks.chunks(n).all(|row| row.iter().filter(|&&mark| mark == "0").count() <= 1);
        match (n > 9, may_count_from_zero, has_other_blanks) {
            (true, true, _) if marks.iter().all(|mark| mark.chars().count() <= 1) => Some(Self::Hexadecimal),
            (true, true, _) => Some(Self::FromZero),
            (true, false, true) | (false, true, true) => None,
            _ => Some(Self::Usual),
        }
    }
}
