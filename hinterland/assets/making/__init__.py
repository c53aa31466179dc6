"""From words to meshes."""
