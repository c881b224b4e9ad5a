"""Which words do these groups use most differently?"""
