//! One function for each command.

mod bisect;
mod check;
mod diff;
mod exec;
mod fetch;
mod init;
mod list;
mod record;
mod repin;
mod report;
mod try_file;

pub use self::bisect::{bisect, bisect_command};
pub use self::check::check;
pub use self::diff::diff;
pub use self::exec::{RangeRow, exec, exec_range};
pub use self::fetch::fetch;
pub use self::init::init;
pub use self::list::list;
pub use self::record::record;
pub use self::repin::repin;
pub use self::report::report;
pub use self::try_file::try_file;
