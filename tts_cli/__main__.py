from tts_cli.main import main

main()
