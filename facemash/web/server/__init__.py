"""What `facemash serve` puts in front of the app.

`processes` supervises the workers. Each `worker` runs uvicorn, and calls the app through a
`gateway`, which has `threads` for it, waits only so long for a `peer`, and lets `polls` share.
"""
