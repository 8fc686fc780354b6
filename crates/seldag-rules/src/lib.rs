//! The macros in which seldag's rewrite rules and selection patterns are written.
