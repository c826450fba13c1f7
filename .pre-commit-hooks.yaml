- id: ghirbal
  name: ghirbal lint
  description: Find stored damage in Arabic text
  entry: ghirbal lint --hook
  language: python
  types: [text]
  require_serial: true
- id: ghirbal-fix
  name: ghirbal lint --fix
  description: Find stored damage in Arabic text, and repair it in messages and prose
  entry: ghirbal lint --fix --hook
  language: python
  types: [text]
  require_serial: true
