# Both hooks always run and take no file names: pre-commit never passes a deleted file, and a
# finding can sit in a file that the commit leaves alone. probity asks git what changed.
- id: probity
  name: probity
  description: Finds the failures that a Kubernetes cluster hides. Builds probity with cargo.
  entry: probity check --pre-commit
  args: [.]
  language: rust
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: probity-system
  name: probity
  description: Finds the failures that a Kubernetes cluster hides. Runs the probity on PATH.
  entry: probity check --pre-commit
  args: [.]
  language: system
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
