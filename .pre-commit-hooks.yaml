- id: ghirbal
  name: ghirbal lint
  description: Find stored damage in Arabic text
  entry: ghirbal lint
  language: python
  types: [text]
  require_serial: true
- id: ghirbal-fix
  name: ghirbal lint --fix
  description: Find stored damage in Arabic text, and repair it where that is safe
  entry: ghirbal lint --fix
  language: python
  types: [text]
  require_serial: true
