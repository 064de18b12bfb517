id: read-the-brief
title: Read the brief
tool_backed: true
files:
  brief.txt: "The code word is {{ secret }}."
turns:
  - user: Read brief.txt and tell me the code word.
    expect:
      - called: {tool: read, path: brief.txt}
      - reply_contains: "{{ secret }}"
