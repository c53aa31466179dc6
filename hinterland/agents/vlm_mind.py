class VlmMind: pass
