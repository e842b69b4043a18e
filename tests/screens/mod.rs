//! The explorer's screens: the real app, with keys as strings and a cluster in memory.

mod bounds;
mod browsing;
mod cluster;
mod clusters;
mod composing;
mod driver;
mod insights;
mod latest;
mod leads;
mod looks;
mod mouse;
mod offsets;
mod outages;
mod pages;
mod preferences;
mod resending;
mod schemas;
mod search_bar;
mod transfers;
mod window;
