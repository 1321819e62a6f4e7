//! The sealed room, terminal, model stand-ins and release cache of pinspike.
