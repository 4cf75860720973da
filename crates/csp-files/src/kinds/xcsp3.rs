//! `kind = "xcsp3"`.

use csp_xcsp3::Instance;
use serde::Deserialize;

use crate::{Error, Input, Kind};

pub(crate) struct Xcsp3;

#[derive(Deserialize)]
pub(crate) struct Keys {
    file: String,
}

impl Kind for Xcsp3 {
    const NAME: &'static str = "xcsp3";
    const SUMMARY: &'static str = "An XCSP3-core file";
    const EXTENSIONS: &'static [&'static str] = &["xml"];
    type Keys = Keys;
    type Puzzle = Instance;

    fn read(&self, keys: Keys, input: &Input) -> Result<Instance, Error> {
        let text = input.file("problem.file", &keys.file)?;
        let instance = Instance::read(&text).map_err(|fault| text.fault(fault))?;
        instance.warnings().iter().for_each(|warning| input.warn(warning));
        Ok(instance)
    }
}
