//! What keeps pods running: the objects that they mount, Etcd clusters and placement.

mod etcd;
mod gardener;
mod inventory;
mod members;
mod mentions;
mod misnamed;
mod needs;
mod operator;
mod orphans;
mod placement;
mod producers;
mod references;
mod removed;
mod replicated;
mod selector;
mod tolerance;

pub use misnamed::{NearMiss, misnamed};
pub use needs::Consumer;
pub use orphans::{Orphans, Outlook, orphans};
pub use placement::{Flaw, Spread, Topology};
pub(super) use references::Source;
pub use references::{MountedKind, Reference, references};
pub use removed::{Deletion, Removal, removals};
pub use replicated::{Admission, Replicated, replicated};
pub use tolerance::{BadDeclaration, TOLERANCE_ANNOTATION, Tolerance, bad_declarations};
