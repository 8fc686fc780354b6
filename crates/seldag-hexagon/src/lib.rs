//! The Hexagon target of seldag.
