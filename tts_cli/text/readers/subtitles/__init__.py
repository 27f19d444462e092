"""SRT, WebVTT, ASS and SSA."""
