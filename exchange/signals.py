from django.dispatch import Signal

# Sent with `round` and `folder` while a release is written, inside its snapshot, so a receiver only reads.
# A receiver writes files under the folder, with no annotator's name in them, and returns {path in it: what it holds}.
release_files = Signal()

# Sent with `round`. A receiver returns a short text that changes whenever its files would, which makes a stored
# release out of date. The Export tab sends it on each visit, so it should take one quick query.
release_basis = Signal()
