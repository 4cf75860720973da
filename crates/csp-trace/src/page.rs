//! A trace and the viewer as one file. `web/build` makes the viewer's two files from `web/src/viewer`.

use csp_problem::spelling::counted;
use html_escape::encode_text;

use crate::Trace;

/// What a search came to, which its events don't tell.
#[derive(Clone, Copy, Debug)]
pub struct Conclusion<'a> {
    /// The solutions that it counted.
    pub count: u128,
    /// If it ended before its answer, why: "the time limit came first".
    pub stop: Option<&'a str>,
}

impl Trace {
    /// Whether `text` is a page of this or an earlier release.
    pub fn wrote(text: &str) -> bool {
        text.starts_with("<!doctype html>\n<html lang=\"en\">\n")
            && text.contains("<title>Search tree of ")
            && text.contains("<script type=\"application/json\" id=\"data\">")
    }

    /// The page of a search that has ended, and none of whose nodes were taken. It needs no other file.
    pub fn page(&mut self, title: &str, conclusion: Conclusion) -> String {
        self.finish();
        let data = serde_json::json!({ "format": 2, "header": self.header(), "batch": self.batch });
        let found = counted(conclusion.count, "solution");
        let summary = match conclusion.stop {
            Some(cause) => format!("{found} so far. The search is unfinished: {cause}."),
            None => format!("{found}."),
        };
        format!(
            include_str!("page/page.html"),
            title = encode_text(title),
            summary = encode_text(&summary),
            style = include_str!("page/viewer.min.css"),
            // No text of the user's may end the script element.
            data = data.to_string().replace('<', "\\u003c"),
            script = include_str!("page/viewer.min.js"),
        )
    }
}
