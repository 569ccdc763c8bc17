version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - misspell
    - nilerr
    - unconvert
  disable:
    - govet # scripts/lint runs the toolchain's own
  exclusions:
    presets:
      - std-error-handling # Close, Flush, Remove and printing
    rules:
      - path: viewer/socket/ # the websocket library has moved, and marks every name
        text: SA1019

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
