//! The playground's engine. It runs in a web worker, takes requests as JSON, and posts its replies as JSON.
//! `web/src/engine/protocol.ts` is the other side. The page stops a request by ending the worker.

mod problem;
mod queens;
mod recording;
mod solving;

use std::cell::RefCell;

use csp_files::Error;
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

use problem::Problem;
use recording::Recording;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(text: &str);
}

fn post(reply: &impl serde::Serialize) {
    post_message(&serde_json::to_string(reply).unwrap_or_default());
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Request {
    Check {
        problem: Problem,
    },
    Solve {
        problem: Problem,
    },
    Explain {
        problem: Problem,
    },
    /// Starts a recording of at most so many nodes.
    Record {
        problem: Problem,
        room: usize,
    },
    /// Goes on with it for a moment.
    More,
    Survey {
        board: queens::Board,
        solutions: usize,
    },
    Count {
        board: queens::Board,
    },
}

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

fn carry_out(request: Request) -> Result<(), Error> {
    match request {
        Request::Check { problem } => solving::check(problem),
        Request::Solve { problem } => solving::solve(problem),
        Request::Explain { problem } => solving::explain(problem),
        Request::Record { problem, room } => {
            RECORDING.set(Some(Recording::start(problem, room)?));
            carry_out(Request::More)
        }
        Request::More => {
            RECORDING.with_borrow_mut(|recording| recording.iter_mut().try_for_each(Recording::advance))
        }
        Request::Survey { board, solutions } => board.survey(solutions).map_err(Error::input),
        Request::Count { board } => board.count().map_err(Error::input),
    }
}

/// Carries out one request. Its last reply is `idle` or `fault`.
#[wasm_bindgen]
pub fn answer(request: &str) {
    std::panic::set_hook(Box::new(|panic| {
        post(&json!({ "kind": "panic", "message": panic.to_string() }));
    }));
    match serde_json::from_str(request).map_err(Error::input).and_then(carry_out) {
        Ok(()) => post(&json!({ "kind": "idle" })),
        Err(error) => post(&json!({
            "kind": "fault",
            "message": error.message(),
            "advice": error.advice(),
            "position": error.position(),
            "text": error.to_string(),
        })),
    }
}
