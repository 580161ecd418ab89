version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  settings:
    errcheck:
      exclude-functions:
        # Its error matters only after a write, and there it is checked.
        - (*os.File).Close
        # These always return nil.
        - (*github.com/tamarack/tamarack.Instance).Close
        - (*github.com/tamarack/tamarack.Store).Close
        - (*github.com/tamarack/tamarack.Memory).Close
        - (*github.com/tamarack/tamarack.Snapshot).Close
        # Nothing can be done about a temporary folder that stays.
        - os.RemoveAll
  exclusions:
    rules:
      # wazero's API gives these two signatures other than package io's.
      - linters: [govet]
        text: "stdmethods: method (Read|Write)Byte\\(offset "

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
