"""Video and sound: the renditions in manifests, players that wait for a tap, and smaller copies of files."""
