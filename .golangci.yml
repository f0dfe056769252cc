version: "2"
linters:
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - misspell
    - nolintlint
    - unconvert
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
  settings:
    depguard:
      rules:
        model-is-pure:
          list-mode: strict
          files: ["**/model/*.go", "!$test"]
          allow: [cmp$, reflect$, slices$, strings$]
        below-the-sdk:
          files: ["**/appserver/**", "**/rollout/**", "**/nodecmd/**", "**/internal/catalog/**", "!$test"]
          deny:
            - pkg: github.com/codexsup/go-sdk/codexsup
              desc: this package sits below the SDK
        store-below-the-sdk:
          files: ["**/codexsup/store/**", "!$test"]
          deny:
            - pkg: github.com/codexsup/go-sdk/codexsup$
              desc: the SDK imports the store
        sdk-below-its-adapters:
          files: ["**/codexsup/*.go", "!**/examples/**", "!$test"]
          deny:
            - pkg: github.com/codexsup/go-sdk/codexsup/config
            - pkg: github.com/codexsup/go-sdk/codexsup/controlui
            - pkg: github.com/codexsup/go-sdk/codexsup/gateway
            - pkg: github.com/codexsup/go-sdk/codexsup/node
            - pkg: github.com/codexsup/go-sdk/codexsup/tools
        one-json-codec:
          files: ["!**/internal/jsonx/**", "!$test"]
          deny:
            - pkg: github.com/go-json-experiment/json
              desc: use internal/jsonx
formatters:
  enable:
    - gofmt
