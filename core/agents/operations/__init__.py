"""What can be asked of a brain. Each operation is defined once, and every way in calls it.

The fields of the results are a public contract: add to them, and never rename or remove one.
Nothing is gathered here, so that a command imports only the operation that it runs.
"""
