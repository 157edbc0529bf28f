"""One module a job. Services own the transactions and never see a request. Internal."""
