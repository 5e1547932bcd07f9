from splash_sim import Careful, Placement


class Offset(Careful):
    def place(self, view):
        aim = super().place(view)
        return Placement(aim.piece, aim.pose, aim.x_mm + 0.5, aim.y_mm, aim.yaw_deg)
