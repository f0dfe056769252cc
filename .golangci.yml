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
      # The layers of docs/architecture.md.
      rules:
        model-is-pure:
          list-mode: strict
          files: ["**/model/*.go", "!$test"]
          allow: [cmp$, reflect$, slices$, strings$]
        below-the-sdk:
          list-mode: lax
          files: ["**/appserver/**", "**/rollout/**", "**/nodecmd/**", "**/internal/catalog/**", "**/codexsup/api/**", "!$test"]
          allow: [github.com/codexsup/go-sdk/codexsup/api]
          deny:
            - pkg: github.com/codexsup/go-sdk/codexsup
              desc: this package sits below the SDK
        parts-below-the-sdk:
          files: ["**/codexsup/store/**", "**/codexsup/internal/**", "!**/examples/**", "!$test"]
          deny:
            - pkg: github.com/codexsup/go-sdk/codexsup$
              desc: the SDK imports its parts
        sdk-below-its-adapters:
          files: ["**/codexsup/*.go", "**/codexsup/store/**", "**/codexsup/internal/**", "!**/examples/**", "!$test"]
          deny:
            - pkg: github.com/codexsup/go-sdk/codexsup/config
            - pkg: github.com/codexsup/go-sdk/codexsup/controlui
            - pkg: github.com/codexsup/go-sdk/codexsup/gateway
            - pkg: github.com/codexsup/go-sdk/codexsup/node
            - pkg: github.com/codexsup/go-sdk/codexsup/tools
        below-the-calls-that-write:
          files: ["**/codexsup/internal/{driver,browse,status,search,doctor,homes,fleet,daemon,target,turns,records,relay,life,explain}/**", "!$test"]
          deny:
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/agenttools
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/chats
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/transfer
        below-the-driver:
          files: ["**/codexsup/internal/{browse,status,search,doctor,homes,fleet,daemon,target,turns,records,relay,life,explain}/**", "!$test"]
          deny:
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/driver
              desc: this package only reads
        below-the-calls-that-read:
          files: ["**/codexsup/internal/{driver,homes,fleet,daemon,target,turns,records,relay,life,explain}/**", "!$test"]
          deny:
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/browse
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/doctor
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/search
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/status
        state-reaches-nothing:
          files: ["**/codexsup/internal/{turns,records,relay,life,explain}/**", "!$test"]
          deny:
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/daemon
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/fleet
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/homes
            - pkg: github.com/codexsup/go-sdk/codexsup/internal/target
        one-json-codec:
          files: ["!**/internal/jsonx/**", "!$test"]
          deny:
            - pkg: github.com/go-json-experiment/json
              desc: use internal/jsonx
formatters:
  enable:
    - gofmt
