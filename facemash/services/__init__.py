"""What the product does. Services own the transactions, and never see a request. Internal.

    voting | transfer | backup | maintenance
    access
    deck
    ranking | items
    votelog
    sets | accounts
    site

Each row imports only from the rows below it.
"""
