//! The pinspike commands and the registration table.
