//! Count, list and complete N-Queens boards.
