"""Smaller copies of video and sound files, made by ffmpeg where the origin is fetched.

A copy is a row of short segments. Each is made when a player comes near it, and cached by itself.
"""
