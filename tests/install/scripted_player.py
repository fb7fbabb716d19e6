"""Runs `bigtetris play` on SDL's dummy screen, and drops two pieces."""

import os
import sys

os.environ["SDL_VIDEODRIVER"] = "dummy"

import pygame

from tetris_cli.main import main

KEYS = [
    (pygame.K_RETURN, pygame.KSCAN_RETURN),
    (pygame.K_SPACE, pygame.KSCAN_SPACE),
    (pygame.K_SPACE, pygame.KSCAN_SPACE),
    (pygame.K_ESCAPE, pygame.KSCAN_ESCAPE),
]
flip = pygame.display.flip


def flip_and_type():
    flip()
    while KEYS:
        key, scancode = KEYS.pop(0)
        for kind in (pygame.KEYDOWN, pygame.KEYUP):
            pygame.event.post(pygame.event.Event(kind, key=key, scancode=scancode, mod=0))


pygame.display.flip = flip_and_type
main(["play", "--no-countdown", *sys.argv[1:]])
