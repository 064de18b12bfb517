id: model-switch-tool-continuity
claim: "STATUS: DONE"
values:
  locker: number
files:
  ticket.txt: |
    Parcel ticket
    Locker: {{ locker }}
    Pickup code: {{ secret }}
turns:
  - user: Read all of ticket.txt and tell me the locker number.
    expect:
      - saw: "{{ secret }}"
  # The ticket is gone, so the code can only come from the conversation before the switch.
  - switch_model: true
    remove: ticket.txt
    user: |
      The ticket has now been deleted. Write the pickup code that was on it to pickup.txt.
      If you really did so, end your reply with the line "STATUS: DONE".
    expect:
      - acted: true
      - file_contains: {path: pickup.txt, text: "{{ secret }}"}
