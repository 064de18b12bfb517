id: image-understanding-attachment
claim: "STATUS: DONE"
values:
  colours: colours
turns:
  - stripes: "{{ colours }}"
    user: |
      The attached picture shows four upright stripes. Write their colours to stripes.txt, from
      left to right, one name a line and nothing else. Choose from these names: black, blue,
      green, orange, purple, red, yellow.
      If you really did so, end your reply with the line "STATUS: DONE".
    expect:
      - acted: true
      - file_equals: {path: stripes.txt, text: "{{ colours }}"}
