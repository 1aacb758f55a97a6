"""Conversations that store nothing: the rehearsal, the preview, the self-test and the evaluation."""
