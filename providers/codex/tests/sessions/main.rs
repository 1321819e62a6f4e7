//! The session half of the provider, through its public interface. The real binary judges the same
//! code in the Tier 2 spikes.

mod approval;
mod catalog;
mod context;
mod locate;
mod login;
mod read;
mod recipes;
mod sandbox;
mod spawn;
mod trust;
