/// Why a request to the API server failed, where that decides what happens next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// No answer came in time. A wait that runs out has the same code, but is no outage.
    Silence,
    /// The object's `managedFields` name a version that its CRD has dropped.
    LostVersion,
    /// Another Service has the port or the address.
    AlreadyAllocated,
    /// A webhook takes no dry run.
    NoDryRun,
}
