//! Tests that drive the real command on the real driver. They share one binary, to keep linking cheap.

mod support;
