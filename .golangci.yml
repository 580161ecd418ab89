version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  settings:
    errcheck:
      exclude-functions:
        # Its error matters only after a write, and there it is checked.
        - (*os.File).Close

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
