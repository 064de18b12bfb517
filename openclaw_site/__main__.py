from openclaw_site.cli import main

main(prog_name="openclaw-parity")
