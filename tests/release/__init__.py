"""What each release promised: its interface, and the files that its users may have stored."""
