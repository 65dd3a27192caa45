from django.dispatch import Signal

# Sent with `posting_ids` and `erased`, inside the transaction that changes workers' groups or erases one's data.
# An erasure adds `source` and `names`: the id and the name that the worker had.
workers_changed = Signal()
