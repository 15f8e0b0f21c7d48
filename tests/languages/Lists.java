// The capacities of ArrayList, in the format of ../go/capacities.go.
import java.util.ArrayList;
import java.util.Collections;

public class Lists {
    static int capacity(ArrayList<?> list) throws Exception {
        var array = ArrayList.class.getDeclaredField("elementData");
        array.setAccessible(true);
        return ((Object[]) array.get(list)).length;
    }

    public static void main(String[] arguments) throws Exception {
        var pushed = new ArrayList<Integer>();
        System.out.print("push b4:");
        while (pushed.size() < 100000) {
            boolean isFull = pushed.size() == capacity(pushed);
            pushed.add(0);
            if (isFull) System.out.print(" " + capacity(pushed));
        }
        for (int[] start : new int[][] {{0, 0}, {1, 1}, {0, 4}, {3, 10}, {9, 10}, {10, 10}, {33, 33}}) {
            System.out.print("\ngrow b4 " + start[0] + " " + start[1] + ":");
            for (int added = 1; added <= 40; added++) {
                ArrayList<Integer> grown = start[1] == 0 ? new ArrayList<>() : new ArrayList<>(start[1]);
                grown.addAll(Collections.nCopies(start[0], 0));
                grown.addAll(Collections.nCopies(added, 0));
                System.out.print(" " + added + "=" + capacity(grown));
            }
        }
        System.out.println();
    }
}
