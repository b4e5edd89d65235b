"""A made-up web on 127.0.0.1 for the demo, the tests and the benchmark. No real pass imports it."""
