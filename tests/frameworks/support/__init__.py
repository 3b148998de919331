"""What the tests against the real frameworks share."""
