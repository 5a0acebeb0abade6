name: greeting
description: "A greeting: split, joined and kept."
runtime: yaml
config:
  audience:
    type: string
    default: world
variables:
  words:
    fn::split: [" ", "good morning dear"]
  message:
    fn::join:
      - ", "
      - - fn::select: [1, "${words}"]
        - ${audience}
resources:
  echo:
    type: test:index:Echo
    properties:
      value: ${message}
  note:
    type: pulumi:index:Stash
    properties:
      input:
        fn::toBase64: ${echo.value}
    options:
      protect: true
outputs:
  message: ${message}
  encoded: ${note.output}
  json:
    fn::toJSON: {text: "a<b&c", numbers: [2, 0.5, 0.000001, 0.0000001]}
  hidden:
    fn::secret: ${echo.value}!
