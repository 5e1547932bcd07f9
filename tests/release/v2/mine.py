from splash_sim import Careful, Hand, Placement


class Offset(Careful):
    def place(self, view):
        aim = super().place(view)
        return Placement(aim.piece, aim.pose, aim.x_mm + 0.5, aim.y_mm, aim.yaw_deg)


class Lefty(Hand):
    aim_sd_mm: float = 2.0

    def errors(self, normals, tower_heights_mm):
        errors = super().errors(normals, tower_heights_mm)
        errors[..., 0] -= 0.8
        return errors
