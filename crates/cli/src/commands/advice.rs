//! The questions by which `plan` recommends a kind.

use bloomwire::advanced::{ARRIVALS, DEPARTURES, PLACES, advise};
use bloomwire::{Kind, Sizing};

#[derive(clap::Args)]
#[command(next_help_heading = "For advice on the kind")]
#[group(conflicts_with = "kind")]
pub struct Needs {
    /// Whether only the keys' number is known, all the keys are, or neither [default: counted]
    #[arg(long, value_name = "WHAT", value_parser = ARRIVALS)]
    keys_are: Option<String>,

    /// Whether keys leave by being removed, after a time, or after a count of inserts [default: never]
    #[arg(long, value_name = "HOW", value_parser = DEPARTURES)]
    keys_leave: Option<String>,

    /// A computer, a microcontroller's own memory, or its external flash [default: server]
    #[arg(long, value_name = "WHERE", value_parser = PLACES)]
    runs_on: Option<String>,
}

impl Needs {
    pub fn is_unbounded(&self) -> bool {
        self.keys_are.as_deref() == Some("unbounded")
    }

    pub fn removes(&self) -> bool {
        self.keys_leave.as_deref() == Some("removed")
    }

    /// A kind and the reason for it, if any question was answered.
    pub fn advice(&self, sizing: Sizing) -> Option<(Kind, &'static str)> {
        let index = |answers: &[&str], given: &Option<String>| {
            (answers.iter()).position(|&answer| Some(answer) == given.as_deref())
        };
        let answers = [
            index(&ARRIVALS, &self.keys_are),
            index(&DEPARTURES, &self.keys_leave),
            index(&PLACES, &self.runs_on),
        ];
        let [arrival, departure, place] = answers.map(Option::unwrap_or_default);
        let (kind, why) = advise(arrival, departure, place, sizing);
        (answers != [None; 3]).then_some((kind, why.to_str().ok()?))
    }
}
