//! `csp generate`.

use std::io::{self, Write};
use std::path::PathBuf;

use csp_files::Generated;

use super::flags::{Flags, Goals, apply};
use crate::process::{CUT_SHORT, Console};
use crate::{Control, Document, Error, Format, Registry};

#[derive(clap::Args)]
pub(super) struct Command {
    /// A problem with many solutions
    #[arg(required_unless_present = "kind")]
    file: Option<PathBuf>,
    /// Reads FILE as a puzzle of this kind; sudoku needs no file
    #[arg(long)]
    kind: Option<String>,
    /// The array whose items the clues give
    #[arg(long, value_name = "ARRAY")]
    clues: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

impl Command {
    fn document(&self, registry: &Registry) -> Result<Document, Error> {
        let mut document = match &self.file {
            Some(file) => registry.open(file, self.kind.as_deref())?,
            None => {
                let (kind, mut document) =
                    (self.kind.as_deref().unwrap_or_default(), Document::parse("csp generate", "")?);
                document.set_from(&format!("--kind {kind}"), "problem.kind", kind)?;
                if kind.eq_ignore_ascii_case("sudoku") {
                    document.set("problem.grid", &".".repeat(81))?;
                }
                document
            }
        };
        apply(&mut document, &Goals::default(), &self.flags).map(|()| document)
    }

    /// Returns the exit status.
    pub(super) fn run(&self, registry: &Registry, control: &Control) -> Result<u8, Error> {
        let document = self.document(registry)?;
        let format = document.get_if_given("output.format")?.unwrap_or_default();
        if !matches!(format, Format::Text | Format::Json | Format::Jsonl) {
            return Err(
                document.blame("output.format", Error::input("a new puzzle is written as text or json"))
            );
        }
        let Some(Generated { clues, file, .. }) =
            Generated::new(registry, document, self.clues.as_deref(), control)?
        else {
            Console.warn("a limit came before the puzzle was finished");
            return Ok(CUT_SHORT);
        };
        let text = if format == Format::Text {
            file
        } else {
            format!("{}\n", serde_json::json!({ "clues": clues, "file": file }))
        };
        Ok(io::stdout().write_all(text.as_bytes()).map(|()| 0)?)
    }
}
