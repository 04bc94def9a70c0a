"""Mutation testing of the papers' claims: does `verify` detect a wrong formula or algorithm?"""
