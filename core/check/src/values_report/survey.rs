//! All that the report needs of one chart, from one traced render.

use super::knowledge::Knowledge;
use super::probe::{Prober, Subject, Written};
use super::reading::{self, GivenKey};

pub struct Survey<'s> {
    pub knowledge: Knowledge,
    /// The keys that the user set, in order.
    pub keys: Vec<GivenKey>,
    pub prober: Prober<'s>,
}

impl<'s> Survey<'s> {
    /// None once the work is spent, as the trace then leaves reads out.
    pub fn of(subject: &'s Subject<'s>) -> Option<Self> {
        let mut survey = None;
        subject.inspect(None, &mut |run| {
            survey = Knowledge::of(run).and_then(|knowledge| {
                let keys = reading::given_keys(run, &knowledge);
                run.heap.affords(1).then(|| Self { knowledge, keys, prober: Prober::new(subject, Written::of(run)) })
            });
        });
        survey
    }
}
