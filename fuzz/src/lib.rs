//! What the fuzz targets share. None of them names a provider: each loops over the table.

pub mod edit;
pub mod seeds;
